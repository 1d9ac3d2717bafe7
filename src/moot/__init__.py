"""moot counts opinions, not agents.

The public names are listed in `__init__.pyi`. Each loads on first use, so that `moot --help` does not pay for them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
