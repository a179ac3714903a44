"""Measures whether the scripts that Playwright's codegen writes do the same once imported."""
