"""A module for each writing service. Any service may read any table."""
