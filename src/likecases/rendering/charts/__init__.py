"""Charts of plain labels and numbers, for any page.

Users' text goes only into data values, scale domains and titles, never into a field's name or an expression.
Each chart is about 440 pixels wide, so that it can be read on a phone and two fit abreast on a page.
"""
