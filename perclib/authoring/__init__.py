"""From an instructor's source/ to what students get: init, new, build, audit and pack."""
