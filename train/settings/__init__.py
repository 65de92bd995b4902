"""A run's settings, their TOML form and the presets."""
