"""`python -m perckit.start`: JupyterLab, with kernels that welcome a student back."""

import os
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    # IPython runs this file in each new kernel, before the student has run any cell.
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("kernel_startup.py"))
    # A sandboxed browser, as on Ubuntu or ChromeOS, cannot open the file that Jupyter would use.
    lab = [sys.executable, "-m", "jupyterlab", "--ServerApp.use_redirect_file=False"]
    try:
        sys.exit(subprocess.call([*lab, *sys.argv[1:]]))
    except KeyboardInterrupt:
        sys.exit()
