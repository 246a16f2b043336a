"""`python -m reviewsift`."""

import sys

from reviewsift.cli.main import main

sys.exit(main())
