"""Who the patient is: factors, slots, names and the rewriting of notes."""
