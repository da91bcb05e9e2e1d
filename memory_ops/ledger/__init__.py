"""The ledger: the SQL database that holds the truth. A kind's own tables are in its folder."""
