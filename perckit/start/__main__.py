"""`python -m perckit.start`: JupyterLab, with kernels that welcome a student back."""

import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    # IPython runs this file in each new kernel, before the student has run any cell.
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("kernel_startup.py"))
    # A sandboxed browser, as on Ubuntu or ChromeOS, cannot open the file that Jupyter would use.
    sys.argv.insert(1, "--ServerApp.use_redirect_file=False")
    runpy.run_module("jupyterlab", run_name="__main__")
