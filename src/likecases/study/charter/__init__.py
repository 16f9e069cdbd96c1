"""The committee's charter: who is involved, what is planned, what is at stake and what was decided."""
