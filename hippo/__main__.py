"""`python -m hippo`."""

from hippo.cli.main import main

main()
