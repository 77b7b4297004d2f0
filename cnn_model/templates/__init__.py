"""Where templates come from and go to: the library, rules, TOML and .tem files."""
