"""What every kernel of quick_kernels.py starts with."""

import gc
import importlib
import os

os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # as a kernel would set it
for name in (
    "ipykernel.kernelapp ipykernel.debugger matplotlib.pyplot pandas scipy.stats sklearn.datasets "
    "sklearn.linear_model sklearn.pipeline"
).split():
    importlib.import_module(name)
gc.freeze()  # or every kernel would search all of that for garbage
