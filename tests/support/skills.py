"""Small skills for tests of the library."""

from dejatap.skills.skill import Skill


def skill(says="在好物搜索{query}", name="search", app="com.example.shop", button="搜索", **more):
    """One with a slot `query` where it says so. Another `button` makes another version."""
    slots = {"query": {"examples": ["双肩包"]}} if "{query}" in says else {}
    steps = [{"open_app": app}, {"tap": {"text": button}}]
    return Skill(
        **{"name": name, "app": app, "says": [says], "slots": slots, "steps": steps} | more
    )
