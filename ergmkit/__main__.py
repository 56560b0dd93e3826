from ergmkit.cli import main

main()
