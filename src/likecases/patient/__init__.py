"""The simulated patient of a conversation: which of a case's facts a turn asks for, and the reply."""
