"""Measures whether a flow that a person recorded replays unedited."""
