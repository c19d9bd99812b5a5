"""Reading CSV and TSV files as people save them. There is no mathematics in here."""
