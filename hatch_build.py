"""Put the built-in course into the wheel."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ("assignments", "solutions", "student_template", "course.toml")


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout's course. A copy would go stale, and hold secrets.
        if version != "editable":
            build_data["force_include"] |= {name: f"autograder/bundled/{name}" for name in COURSE}
