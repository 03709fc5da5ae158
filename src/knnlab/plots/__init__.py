"""Tables drawn as figures; nothing is computed here."""
