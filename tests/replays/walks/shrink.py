"""Removes actions from a walk for as long as it fails in the same way."""

import shutil
from pathlib import Path

from .walk import Course, Walk
from .walkers import listed


def shrink(course: Course, walk: Walk, folder: Path) -> Walk:
    """Leaves the shortest failing walk in the folder, unless that is the one given."""
    trial = folder.with_name(f"{folder.name}-trial")
    tried = set()
    size = max(len(walk.actions) // 2, 1)
    while size:
        before = walk
        # From the end, since later actions depend on earlier ones.
        end = len(walk.actions)
        while end > 0:
            start = max(end - size, 0)
            actions = (*walk.actions[:start], *walk.actions[end:])
            if actions and actions not in tried:
                tried.add(actions)
                shorter = course.take(listed(actions), trial)
                if (shorter.verdict, shorter.code) == (walk.verdict, walk.code):
                    walk = shorter
                    shutil.rmtree(folder, ignore_errors=True)
                    trial.rename(folder)
            end = min(start, len(walk.actions))
        if size > 1 or walk is before:
            size //= 2
    shutil.rmtree(trial, ignore_errors=True)
    return walk
