"""Stores what happened as facts (`facts`), and works out every mark from them (`results`)."""
