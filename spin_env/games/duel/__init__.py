"""The duel: two DJs, one shared mixer."""
