"""The one reader of files, behind the commands, the import and the console."""
