"""The original VATIC's dumps, as text, XML and JSON."""
