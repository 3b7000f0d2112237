"""Where workers come from and how they are paid. A file for each provider."""
