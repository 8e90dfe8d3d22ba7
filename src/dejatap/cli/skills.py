"""`dejatap skills`: what has been learned or written."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from dejatap.cli import flags, output
from dejatap.cli.memory import remembered
from dejatap.cli.output import say
from dejatap.cli.running import carry_out, opened, options_in
from dejatap.errors import InputError

if TYPE_CHECKING:
    from dejatap.memory import Memory
    from dejatap.skills.skill import Skill

app = typer.Typer(help="List, run and share skills.", no_args_is_help=True)
Name = Annotated[str, Argument(help="A skill's name.", show_default=False)]
Version = Annotated[int | None, Option(help="This version, not the one that is tried first.")]


def _named(memory: "Memory", name: str, version: int | None = None) -> "Skill":
    skill = memory.skills.get(name, version)
    if skill is None:
        which = f" in version {version}" if version else ""
        raise InputError(f"There is no skill {name}{which}.", fix="See `dejatap skills list`.")
    return skill


def _about(memory: "Memory", skill: "Skill") -> dict[str, Any]:
    return {
        **skill.model_dump(include={"name", "version", "app", "app_version", "says", "run"}),
        "slots": list(skill.slots),
        "commits": skill.commits,
        **asdict(memory.skills.stats(skill)),
    }


@app.command("list")
def list_(as_json: flags.Json = False) -> None:
    """List the skills, retired ones included."""
    with remembered() as memory:
        skills = [_about(memory, skill) for skill in memory.skills.all(retired=True)]
    if as_json:
        return output.as_json(skills)
    return output.table(
        ("skill", "version", "uses", "successes", "says"),
        [
            (
                each["name"],
                each["version"],
                each["uses"],
                output.translated("retired") if each["retired"] else each["successes"],
                " | ".join(each["says"]),
            )
            for each in skills
        ],
        "No skills yet. A task that succeeds becomes one.",
    )


@app.command()
def show(name: Name, version: Version = None, as_json: flags.Json = False) -> None:
    """Show a skill and its record."""
    from dejatap.skills.files import dump_skill

    with remembered() as memory:
        skill = _named(memory, name, version)
        about = _about(memory, skill)
        versions = [each.version for each in memory.skills.versions(name)]
    if as_json:
        whole = skill.model_dump(mode="json", exclude_defaults=True)
        return output.as_json(about | whole | {"versions": versions})
    last = f"{about['last_used']:%Y-%m-%d}" if about["last_used"] else "never"
    record = f"# {about['uses']} uses, smoothed success rate {about['rate']:.0%}, last used {last}"
    say((f"{record}, versions {versions}{', retired' * about['retired']}", "dim"))
    if not skill.program:
        say((f"# key steps: {'; '.join(step.describe() for step in skill.key_steps)}", "dim"))
    return say(output.plain(dump_skill(skill).rstrip()))


@app.command()
def match(task: flags.Task, as_json: flags.Json = False) -> None:
    """Say which skill a task would recall. No model and no phone is used."""
    if not task.strip():
        raise InputError("The task is empty.", fix='Give one, such as "open Settings".')
    with remembered() as memory:
        found = memory.recall(task)
    name = found.skill.name if found.skill else None
    if as_json:
        return output.as_json({"verdict": found.verdict, "skill": name, "slots": found.slots})
    slots = "".join(f" {slot}={value}" for slot, value in found.slots.items())
    return say((found.verdict, "bold"), f" {name}" if name else "", slots)


@app.command()
def run(
    context: typer.Context,
    name: Annotated[str, Argument(help="A skill's name, or its file.", show_default=False)],
    values: Annotated[list[str] | None, Argument(metavar="[SLOT=VALUE]...")] = None,
    slot: Annotated[list[str] | None, Option(metavar="SLOT=VALUE", help="The same.")] = None,
    device: flags.Devices = None,
    model: flags.Model = None,
    max_steps: flags.MaxSteps = None,
    key: flags.Key = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
    notify: flags.Notify = None,
    as_json: flags.Json = False,
) -> None:
    """Run one skill with these values."""
    from dejatap.agent import ordering
    from dejatap.skills.files import load_skills

    pairs = [each.partition("=") for each in [*(values or ()), *(slot or ())]]
    if odd := [text for text, equals, _ in pairs if not equals]:
        raise InputError(f"{odd[0]!r} names no slot.", fix="Write it as SLOT=VALUE.")
    if name.lower().endswith((".yaml", ".yml")):
        versions = load_skills(name)[:1]
    else:
        with remembered() as memory:
            versions = memory.skills.in_use(_named(memory, name).name)
    slots = {slot: value for slot, _, value in pairs}
    carry_out(ordering.order_for_skill(versions, slots, **options_in(context)), context)


@app.command()
def learn(
    run: Annotated[str, Argument(help="A run that was done.", show_default=False)],
    model: flags.Model = None,
    as_json: flags.Json = False,
) -> None:
    """Have the model write a past run as a program. No phone is used."""
    from contextlib import nullcontext

    from dejatap.agent import notifying, programs

    with opened(model=model) as runner:
        if not runner.settings.model:
            raise InputError("Writing a program needs a model.", fix="Give one with --model.")
        reasoner = runner.reasoner
        journal = runner.archive.open(run)
        alerted = any(record.acting.call.action == "notify" for record in journal.steps)
        actions = notifying.rehearsed(runner.actions) if alerted else runner.actions
        writer = programs.Writer(runner.memory, actions, lambda: nullcontext(reasoner))
        skill = programs.learn_from(journal, writer)
    if as_json:
        calls = reasoner.usage.calls
        return output.as_json({"name": skill.name, "version": skill.version, "calls": calls})
    return say(f"Learned {skill.name} v{skill.version}")


@app.command()
def verify(
    name: Annotated[str | None, Argument(help="A skill's name. Else every program.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Run programs against their traces, with no phone and no model."""
    from dejatap.agent.notifying import rehearsed
    from dejatap.agent.programs import fault_of

    with opened() as runner:
        memory = runner.memory
        skills = [_named(memory, name)] if name else [s for s in memory.skills.all() if s.program]
        faults = {
            skill.name: fault_of(skill, memory, rehearsed(runner.actions)) for skill in skills
        }
    if as_json:
        output.as_json([{"name": key, "fault": fault} for key, fault in faults.items()])
    else:
        rows = [(key, output.translated(fault or "verified")) for key, fault in faults.items()]
        output.table(("skill", "against its traces"), rows, "No skill is a program yet.")
    raise typer.Exit(any(faults.values()))


@app.command()
def export(
    names: Annotated[list[str] | None, Argument(help="Skills. Else all of them.")] = None,
    to: Annotated[Path | None, Option("--output", "-o", help="A file. Else print.")] = None,
    version: Version = None,
    unmasked: flags.Unmasked = False,
    traces: Annotated[
        bool, Option("--traces", help="Also write their traces, masked, beside the file.")
    ] = False,
) -> None:
    """Write skills as YAML."""
    from dejatap.learning.sharing import masked, shared_traces, traces_file
    from dejatap.skills.files import dump_skill

    if traces and not to:
        raise InputError("Traces are written beside a file.", fix="Name one with --output.")
    with remembered() as memory:
        skills = [_named(memory, name, version) for name in names or ()] or memory.skills.all()
        kept = {
            each.name: shared_traces(each, found, memory.traces.covered(each))
            for each in skills
            if traces and (found := memory.traces.of(each.name))
        }
    if not skills:
        raise InputError("There are no skills to export.", fix="Run or teach a task first.")
    shared = skills if unmasked else [masked(skill) for skill in skills]
    if traces and not kept:
        say("None of these skills has a trace.", aside=True)
    output.write("---\n".join(map(dump_skill, shared)), to)
    for own, skill in zip(skills, shared, strict=True):
        if to and own.name in kept:
            output.write(kept[own.name].text, traces_file(to.parent, skill.name), make_folder=True)
        if new := [name for name in skill.slots if name not in own.slots]:
            said = f"{skill.name}: personal details became the slots {', '.join(new)}."
            say(said, " Use --unmasked to keep them.", aside=True)


@app.command("import")
def import_(
    files: Annotated[list[Path], Argument(help="YAML files.", show_default=False)],
    as_json: flags.Json = False,
) -> None:
    """Add the skills in these files. A skill grants no permission."""
    from dejatap.skills.files import load_skills

    loaded = [skill for file in files for skill in load_skills(file)]
    with remembered() as memory:
        saved = [memory.skills.save(skill, written=True) for skill in loaded]
    if as_json:
        return output.as_json([{"name": each.name, "version": each.version} for each in saved])
    return say("\n".join(f"Imported {each.name} v{each.version}" for each in saved))


@app.command()
def forget(name: Name) -> None:
    """Delete a skill with all its versions."""
    with remembered() as memory:
        memory.skills.forget(name)
    say(f"Forgot {name}.")


@app.command()
def rename(name: Name, new: Annotated[str, Argument(help="Its new name.")]) -> None:
    """Give a skill another name. Its versions and its record go with it."""
    with remembered() as memory:
        memory.skills.rename(name, new)
    say(f"Renamed {name} to {new}.")


@app.command()
def retire(name: Name) -> None:
    """Keep a skill, but stop recalling it."""
    with remembered() as memory:
        memory.skills.retire(name)
    say(f"Retired {name}.")


@app.command()
def restore(name: Name) -> None:
    """Bring back a retired skill."""
    with remembered() as memory:
        memory.skills.restore(name)
    say(f"Restored {name}.")
