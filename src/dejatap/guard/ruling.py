"""Whether a step may be sent: at most once, and only with consent."""

from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

from dejatap.actions.call import Call
from dejatap.guard import fit, message, wishes
from dejatap.guard.classify import classify
from dejatap.guard.confinement import refusal
from dejatap.guard.gestures import BUILT_IN
from dejatap.guard.money import without_amounts
from dejatap.guard.page import Page, is_wordy, page_of
from dejatap.guard.terms import (
    Ask,
    Commit,
    Go,
    Ledger,
    Policy,
    Refuse,
    Repeat,
    Risk,
    Stage,
    Unknown,
    Wanted,
)
from dejatap.language.text import plain
from dejatap.screen import Element, Screen

_STAGES = get_args(Stage)
_NOTHING = Decimal(0)


def rule(
    call: Call,
    screen: Screen,
    element: Element | None,
    policy: Policy,
    wanted: Wanted,
    ledger: Ledger,
    risk: Risk | None = None,
) -> Go | Ask | Repeat | Refuse:
    """The ruling on a step. Its commit is the one to journal, and to take a yes for."""
    call = call.as_plain_gesture()
    if refused := refusal(call, screen, element, policy.only_apps):
        return refused
    risk = risk or classify(call, screen, element)
    commit = risk.presumed if isinstance(risk, Unknown) else risk
    if not isinstance(commit, Commit):
        return Go()
    commit = commit.model_copy(update={"made_for": wanted.row})
    page = page_of(screen) if call.action in BUILT_IN else None
    first = _first_half(commit, page, ledger) if page else None
    if first:
        commit = _completing(commit, first)
    elif ledger.sent and _is_second_half_again(commit, ledger.sent[-1]):
        commit = ledger.sent[-1]
    counted = first.amount if first else None
    cost = max((commit.amount or _NOTHING) - (counted or _NOTHING), _NOTHING)
    if commit.fingerprint in ledger.approved:
        return Go(commit, cost)
    if first and first.stage != "buy":
        doubts = _changes(commit, first)
    elif not first and any(_repeats(commit, earlier, wanted) for earlier in ledger.sent):
        return Repeat(commit, f"{_question(commit)} This run has sent that once already.")
    elif not (first or ledger.shown) and ledger.sent[-1].kind == commit.kind:
        return Repeat(commit, f"{_question(commit)} Nothing has shown how the one before went.")
    else:
        covered = first is not None and first.amount == commit.amount
        kinds = dict.fromkeys([] if covered else [commit.kind, call.commit or commit.kind])
        doubts = [
            f"This run may not {kind} without a yes." for kind in kinds if kind not in policy.allow
        ]
        doubts += fit.misfits(commit, page, wanted)
    if commit.guessed:
        doubts.append("The control has no label, so what it does is not known.")
    if policy.max_spend is not None and cost and ledger.spent + cost > policy.max_spend:
        doubts.append(
            f"It would bring the spending to {ledger.spent + cost}, over {policy.max_spend}."
        )
    if not (doubts := [*doubts, *ledger.doubts]):
        return Go(commit, cost)
    return Ask(commit, " ".join([_question(commit), *_whom(commit, page, wanted), *doubts]))


def _whom(commit: Commit, page: Page | None, wanted: Wanted) -> list[str]:
    """Where no label marks the recipient, a person must still know whom it goes to."""
    if commit.recipient or commit.items or commit.kind not in ("pay", "send"):
        return []
    # A form scrolls its first line away.
    if typed := [one for text in wanted.typed for one in message.MAIL_ADDRESS.findall(text)]:
        return [f"This run entered {', '.join(dict.fromkeys(typed))}."]
    given = {*fit.addressees(wanted), *map(plain, wanted.values.values())}
    texts = (piece.text for piece in page.pieces if not piece.element.editable) if page else ()
    names = [text for text in dict.fromkeys(texts) if is_wordy(text) and plain(text) in given]
    return [f"The page names 「{', '.join(names)}」."] if names else []


def _first_half(commit: Commit, page: Page, ledger: Ledger) -> Commit | None:
    """The commit just sent, if this one only carries it through."""
    if not (ledger.follows and ledger.sent) or (last := ledger.sent[-1]).kind != commit.kind:
        return None
    # Once the app says how it went, the commit is over, and what comes next would be another.
    if page.mentions("outcome"):
        return None
    if commit.kind != "pay":
        return last if commit.stage == "confirm" and last.stage != "confirm" else None
    if commit.stage == "code" and commit.control.isdigit():
        return last
    if any(_same_control(commit, earlier) for earlier in _purchase(ledger.sent)):
        return None
    advance = _STAGES.index(commit.stage) - _STAGES.index(last.stage)
    # "Pay" may lead to a cashier's "Pay", but a second "Place order" places a second order.
    onward = advance > 0 or (commit.stage in ("act", "confirm") and last.stage != "code")
    in_dialog = advance == 0 and commit.stage == "order" and page.screen.dialog is not None
    return last if onward or in_dialog else None


def _is_second_half_again(commit: Commit, last: Commit) -> bool:
    """On its own it lacks what its first half lent it, and a yes to it would not be recognised."""
    if commit.object or commit.kind != last.kind or not _same_control(commit, last):
        return False
    return _completing(commit, last).fingerprint == last.fingerprint


def _purchase(sent: Sequence[Commit]) -> list[Commit]:
    """The steps of the latest purchase."""
    last = sent[-1]
    return [one for one in sent if (one.kind, one.object) == (last.kind, last.object)]


def _same_control(commit: Commit, earlier: Commit) -> bool:
    if commit.stage != earlier.stage:
        return False
    if without_amounts(commit.control) != without_amounts(earlier.control):
        return False
    here, there = commit.page, earlier.page
    return here is None or there is None or here == there or here.same_page(there)


def _completing(commit: Commit, first: Commit) -> Commit:
    """A second half says little of itself; what it leaves out is as the first half had it."""
    facts = ["object", "parts", "recipient", "items", "message"]
    if commit.stage in ("confirm", "code"):
        facts.append("amount")
    kept = {name: getattr(first, name) for name in facts if getattr(commit, name) in ("", (), None)}
    if commit.kind == "pay" and first.stage != "buy" and first.items:
        # A cashier's page names the shop or the order where the checkout named the goods.
        kept |= {"object": first.object, "parts": first.parts, "items": first.items}
    return commit.model_copy(update=kept)


def _changes(commit: Commit, first: Commit) -> list[str]:
    """How a second half differs from what was agreed to."""
    if commit.kind == "pay" and commit.amount is None:
        return ["The amount cannot be read."]
    if commit.amount != first.amount:
        return [f"The amount has changed from {first.amount or 'unknown'} to {commit.amount}."]
    if first.recipient and plain(commit.recipient) != plain(first.recipient):
        return [f"The recipient has changed from 「{first.recipient}」."]
    if commit.kind == "delete" and first.object and not _overlap(commit.object, first.object):
        return [f"The step before was about 「{first.object}」."]
    return []


def _repeats(commit: Commit, earlier: Commit, wanted: Wanted) -> bool:
    if commit.kind != earlier.kind:
        return False
    if not commit.object or not earlier.object:
        rows = {commit.made_for, earlier.made_for}
        return commit.kind == "pay" or not (wanted.by_skill and len(rows) == 2 and all(rows))
    if commit.kind == "pay":
        return not _is_other_purchase(commit, earlier, wanted)
    if commit.kind == "send":
        return not _is_other_message(commit, earlier, wanted)
    return plain(commit.object) == plain(earlier.object) or bool(_parts(commit) & _parts(earlier))


def _is_other_purchase(commit: Commit, earlier: Commit, wanted: Wanted) -> bool:
    """The task or a skill must mean both: another disk for "buy a disk" is a second attempt."""
    if any(_overlap(one, other) for one in _parts(commit) for other in _parts(earlier)):
        return False
    if wanted.by_skill and commit.made_for != earlier.made_for:
        return True
    if not commit.items:
        return not earlier.items and _parts(commit) <= set(wishes.addressees(wanted.task))
    unused = {name: v for name, v in wanted.values.items() if plain(v) not in plain(earlier.object)}
    return all(fit.task_names(one, wanted) for one in _parts(earlier)) and all(
        fit.task_names(one, Wanted(wanted.task, unused)) for one in _parts(commit)
    )


def _is_other_message(commit: Commit, earlier: Commit, wanted: Wanted) -> bool:
    texts = [plain(commit.message), plain(earlier.message)]
    if all(text and text in plain(wanted.task) for text in texts) and not _overlap(*texts):
        return True
    if _parts(commit) & _parts(earlier):
        return False
    if commit.page is None or (commit.recipient and earlier.recipient):
        return True
    if wanted.by_skill and commit.made_for != earlier.made_for:
        return True
    # The text above a reply box changes with scrolling. It names a post only if it was opened.
    return fit.was_picked(commit.object, wanted) and fit.was_picked(earlier.object, wanted)


def _parts(commit: Commit) -> set[str]:
    return set(map(plain, commit.parts or ("",)))


def _overlap(one: str, other: str) -> bool:
    return plain(one) in plain(other) or plain(other) in plain(one)


def _question(commit: Commit) -> str:
    words = [commit.kind.capitalize()]
    if commit.amount is not None:
        words.append(_with_currency(commit))
    if commit.items:
        words.append(f"for 「{', '.join(commit.items)}」")
    elif commit.message:
        words.append(f"「{commit.message[:120]}」")
    elif commit.object and not commit.recipient:
        words.append(f"「{commit.object[:120]}」")
    if commit.recipient:
        words.append(f"to 「{commit.recipient}」")
    return f"{' '.join(words)} with 「{commit.control}」?"


def _with_currency(commit: Commit) -> str:
    if len(commit.currency) == 1 and not commit.currency.isalpha():
        return f"{commit.currency}{commit.amount}"
    return f"{commit.amount} {commit.currency}".strip()
