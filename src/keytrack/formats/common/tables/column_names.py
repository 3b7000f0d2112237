"""The words that a header row may have for each column."""

import re
from collections.abc import Collection, Sequence

CORNERS = ("left", "top", "right", "bottom")
TEXT_COLUMNS = ("label", "class", "picture", "video")

# Of two columns with words for one thing, the one whose word comes first here is read.
_WORDS = {
    "frame": "frame frameid frameidx frameindex framenumber framenum frameno framenr frm fn",
    "picture": "picture filename imagename imagefile imagepath image img file imageid",
    "video": "video videoname videofile videoid sequence seq",
    "id": "trackid trackerid trackingid track tracker tid objectid objid targetid instanceid identity id",
    "left": "left xmin minx x1 xtl tlx xleft leftx topleftx xtopleft x0 x",
    "top": "top ymin miny y1 ytl tly ytop topy toplefty ytopleft y0 y",
    "right": "right xmax maxx x2 xbr brx xright rightx bottomrightx xbottomright",
    "bottom": "bottom ymax maxy y2 ybr bry ybottom bottomy bottomrighty ybottomright",
    "width": "w width",
    "height": "h height",
    "cx": "cx xc xcenter xcentre centerx centrex xmid centroidx",
    "cy": "cy yc ycenter ycentre centery centrey ymid centroidy",
    "confidence": "confidence conf score confidencescore detectionscore probability prob",
    "consider": "consider notignored",
    "ignored": "ignored ignore",
    "label": "label classname labelname categoryname classlabel objectname name",
    "class": "class classid cls clsid classindex classidx categoryid category objectcategory labelid "
    "objectclass objecttype type",
    "visibility": "visibility vis visibilityratio",
    "occluded": "occluded occlusion isoccluded",
    "lost": "lost outside",
    "generated": "generated",
}
COLUMNS = tuple(_WORDS)
_MEANINGS = {word: (name, rank) for name, words in _WORDS.items() for rank, word in enumerate(words.split())}


def plain_word(cell: str) -> str:
    """A header cell in lower case, without punctuation, a unit, or a prefix such as `bbox_`."""
    word = re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", cell.lower())
    return re.sub(r"^(boundingbox|bbox|box|bb)|(px|pixels)$", "", word)


def count_known(cells: Sequence[str]) -> int:
    return sum(plain_word(cell) in _MEANINGS for cell in cells)


def find_columns(cells: Sequence[str], wanted: Collection[str] = COLUMNS) -> dict[str, int]:
    """The positions of the wanted columns that a header row names."""
    found = [(*_MEANINGS[word], at) for at, word in enumerate(map(plain_word, cells)) if word in _MEANINGS]
    return {name: at for name, _, at in sorted(found, reverse=True) if name in wanted}
