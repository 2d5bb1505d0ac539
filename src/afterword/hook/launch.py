"""The fast way in: `python -S -I launch.py ARGS`, which `afterword init` wires.

Those flags skip `site`, so the package is put on the path here. Python compiles this file on every
call, so it stays this short.
"""

import sys

if __name__ == "__main__":
    sys.path.append(__file__[: -len("/afterword/hook/launch.py")])
    from afterword.hook.fast_import import install

    install()
    from afterword.hook.main import main

    main()
