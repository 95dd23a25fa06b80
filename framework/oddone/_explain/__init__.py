"""Why a row is odd, and what would clear it, for any row kind."""
