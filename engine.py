"""Starts the engine from the plugin's own folder, whatever that is called, so that the two halves always match."""

import importlib.util
import sys
from pathlib import Path

# At the top level, because worker processes import this file again and need the package too.
package = importlib.util.spec_from_file_location("floorgraph", Path(__file__).with_name("__init__.py"))
if package and package.loader and __name__ in ("__main__", "__mp_main__"):
    sys.modules["floorgraph"] = importlib.util.module_from_spec(package)
    package.loader.exec_module(sys.modules["floorgraph"])

if __name__ == "__main__":
    importlib.import_module("floorgraph.core.app.server").serve()
