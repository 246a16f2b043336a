"""The `reviewsift` command. Each subcommand only wraps ordinary functions."""
