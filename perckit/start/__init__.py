"""Opens a student's lessons: installs what they need, takes in corrections, starts JupyterLab."""
