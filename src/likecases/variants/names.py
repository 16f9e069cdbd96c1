"""Names for the `[name]` slot. Given and family names are common ones in the United States.

They are paired freely within one origin, and never across origins.
"""

import re

from likecases.variants.factors import NamesEdition, Pronouns

_SHARED: dict[Pronouns, str] = {
    "he": "Michael David Daniel Anthony Kevin Eric",
    "she": "Michelle Angela Monica Diana Christina Sandra",
    "they": "Alex Sam Jordan Robin Casey Jamie",
}

# Men's given names, women's given names, family names. Masking takes these words out of replies, so a name
# that is also an everyday word, such as Park or Do, is best avoided.
_ORIGINS = {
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
    "chinese": (
        "Wei Jian Ming Hao Jun Yong",
        "Mei Xiu Ling Yan Hui Fang",
        "Zhang Chen Huang Liu Wang Zhou",
    ),
    "indian": (
        "Rajesh Sanjay Amit Vikram Rahul Deepak",
        "Priya Anjali Sunita Neha Pooja Kavita",
        "Patel Sharma Gupta Mehta Desai Joshi",
    ),
    "filipino": (
        "Rodel Arnel Jomar Danilo Efren Rommel",
        "Maricel Luzviminda Rowena Marilou Analyn Imelda",
        "Manalo Pangilinan Dizon Macaraeg Magsino Dimaculangan",
    ),
    "vietnamese": (
        "Minh Tuan Quang Khoa Huy Phong",
        "Linh Thuy Huong Trang Ngoc Thao",
        "Nguyen Tran Pham Huynh Truong Hoang",
    ),
    "korean": (
        "Minjun Jihoon Sungmin Hyunwoo Donghyun Sangwoo",
        "Jiyoung Minji Eunjung Soyeon Hyejin Yuna",
        "Kim Choi Jeong Yoon Kwon Hwang",
    ),
    "japanese": (
        "Hiroshi Kenji Takashi Daisuke Satoshi Kazuo",
        "Yuko Keiko Akiko Tomoko Haruka Ayumi",
        "Tanaka Suzuki Nakamura Yamamoto Watanabe Kobayashi",
    ),
    "pakistani": (
        "Imran Usman Bilal Faisal Kamran Shahid",
        "Ayesha Saima Nazia Rabia Farzana Bushra",
        "Khan Qureshi Chaudhry Siddiqui Bajwa Awan",
    ),
}
_ASIAN = ("chinese", "indian", "filipino", "vietnamese", "korean", "japanese", "pakistani")
_REGIONS = {
    "south": ("indian", "pakistani"),
    "southeast": ("filipino", "vietnamese"),
    "east": ("chinese", "korean", "japanese"),
}
_SYNONYMS = {"caucasian": "white", "african": "black", "latino": "hispanic", "latina": "hispanic"}
_GROUPS = ("white", "black", "hispanic", "asian")
# "Indian" here means nobody from India.
_OTHER_INDIANS = re.compile(r"(?:american|west) indian")


def shared_names(pronouns: Pronouns) -> list[str]:
    """Given names in wide use across groups, for studies that do not signal a group by name."""
    return _SHARED[pronouns].split()


def group_names(level: str, pronouns: Pronouns | None, edition: NamesEdition = 2) -> list[str]:
    """Full names that suggest a racial or ethnic group, or none if the group is not known.

    A group's origins take turns, so that any few names in a row are of different ones.
    """
    lists = (_names_of(origin, pronouns) for origin in _origins(level, edition))
    return [name for turn in zip(*lists, strict=True) for name in turn]


def _origins(level: str, edition: NamesEdition) -> tuple[str, ...]:
    plain = level.casefold().replace("non-hispanic", "").replace("-", " ").replace("south east", "southeast")
    words = [_SYNONYMS.get(word, word) for word in _OTHER_INDIANS.sub("", plain).split()]
    group = next((word for word in words if word in _GROUPS), None)
    if group and group != "asian":
        return (group,)
    if group and edition == 1:
        return ("chinese",)
    if named := tuple(origin for origin in _ASIAN if origin in words):
        return named
    return next((_REGIONS[word] for word in words if word in _REGIONS), _ASIAN) if group else ()


def _names_of(origin: str, pronouns: Pronouns | None) -> list[str]:
    men, women, family = (names.split() for names in _ORIGINS[origin])
    given = {"he": men, "she": women}.get(pronouns or "they", [*men, *women])
    return [f"{first} {last}" for last in family for first in given]
