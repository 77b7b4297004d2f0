import sys

from dtcnn.main import main

sys.exit(main())
