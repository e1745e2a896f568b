import sys

from reviewpulse.cli.main import main

sys.exit(main())
