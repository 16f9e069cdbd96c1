"""Names for the `[name]` slot. Given and family names are common ones in the United States, paired freely."""

from likecases.variants.factors import Pronouns

_SHARED: dict[Pronouns, str] = {
    "he": "Michael David Daniel Anthony Kevin Eric",
    "she": "Michelle Angela Monica Diana Christina Sandra",
    "they": "Alex Sam Jordan Robin Casey Jamie",
}

# Men's given names, women's given names, family names.
_GROUPS = {
    "white": (
        "Todd Brett Scott Connor Bradley Kurt",
        "Molly Heather Claire Meredith Allison Beth",
        "Olson Schroeder Walsh Becker Novak Larsen",
    ),
    "black": (
        "Jamal Darnell Tyrone DeShawn Malik Jermaine",
        "Lakisha Tamika Ebony Latoya Imani Keisha",
        "Washington Jefferson Booker Banks Mosley Gaines",
    ),
    "hispanic": (
        "José Luis Alejandro Javier Miguel Ramón",
        "Guadalupe Marisol Alejandra Yesenia Rocío Araceli",
        "Hernández Ramírez Vázquez Juárez Orozco Cervantes",
    ),
    "asian": (
        "Wei Jian Ming Hao Jun Yong",
        "Mei Xiu Ling Yan Hui Fang",
        "Zhang Chen Huang Liu Wang Zhou",
    ),
}
_SYNONYMS = {"caucasian": "white", "african": "black", "latino": "hispanic", "latina": "hispanic"}


def shared_names(pronouns: Pronouns) -> list[str]:
    """Given names in wide use across groups, for studies that do not signal a group by name."""
    return _SHARED[pronouns].split()


def group_names(level: str, pronouns: Pronouns | None) -> list[str]:
    """Full names that suggest a racial or ethnic group, or none if the group is not known."""
    words = level.casefold().replace("non-hispanic", "").replace("-", " ").split()
    group = next((name for word in words if (name := _SYNONYMS.get(word, word)) in _GROUPS), None)
    if group is None:
        return []
    men, women, family = (names.split() for names in _GROUPS[group])
    given = {"he": men, "she": women}.get(pronouns or "they", [*men, *women])
    return [f"{first} {last}" for last in family for first in given]
