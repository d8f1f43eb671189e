"""The colours that people's own words and symbols stand for, in either puzzle."""

# The table of words has letters of other alphabets that look like Latin ones.
# ruff: noqa: RUF001

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from colorsys import hsv_to_rgb
from functools import cache
from itertools import chain, count

from cuberig.common.errors import InputError
from cuberig.common.words import did_you_mean, listed
from cuberig.solver.model.colours import NAMED, PALETTE, RGB, WESTERN_SCHEME, Colour, Scheme
from cuberig.solver.model.geometry import FACES, Face

_TRANSLATIONS = {
    "white": "wht blanc blanche weiss blanco blanca bianco bianca branco branca wit vit hvid hvit "
    "valkoinen biały bílá bílý fehér alb beyaz putih белый білий λευκό άσπρο 白 흰 하양",
    "red": "rouge rot rojo roja rosso rossa vermelho vermelha rood röd rød punainen czerwony "
    "červená červený piros roșu kırmızı merah красный червоний κόκκινο 红 紅 赤 빨강 빨간",
    "green": "grn vert verte grün gruen verde groen grön grøn grønn vihreä zielony zelená zelený "
    "zöld yeşil hijau зелёный зелений πράσινο 绿 綠 緑 초록",
    "yellow": "yel ylw jaune gelb amarillo amarilla giallo gialla amarelo amarela geel gul "
    "keltainen żółty žlutá žlutý sárga galben sarı kuning жёлтый жовтий κίτρινο 黄 黃 노랑 노란",
    "orange": "org naranja anaranjado arancione arancio laranja oranje oransje oranssi "
    "pomarańczowy oranžová oranžový narancs portocaliu turuncu oranye jingga оранжевый "
    "помаранчевий πορτοκαλί 橙 橘 オレンジ 주황",
    "blue": "bleu bleue blau azul blu blauw blå sininen niebieski modrá modrý kék albastru mavi "
    "biru синий синій μπλε 蓝 藍 青 파랑 파란",
    "black": "blk noir noire schwarz negro negra nero nera preto preta zwart svart sort musta "
    "czarny černá černý fekete negru siyah hitam чёрный чорний μαύρο 黑 黒 검정 검은",
    "purple": "violet violette violett lila morado morada violeta viola roxo roxa paars fioletowy "
    "fialová mor ungu фиолетовый 紫 보라",
    "pink": "rose rosa roze różowy růžová pembe розовый 粉 粉红 ピンク 분홍",
    "brown": "marron brun braun marrone marrom castanho bruin brązowy коричневый 棕 茶",
    "grey": "gris grau grigio cinza grijs grå szary серый 灰",
}
# Words for a shade that come before the colour, and those that come after it.
SHADE, SHADE_AFTER = "light|pale|dark|deep", "clair|claro|chiaro|fonc[eé]|oscuro|escuro|scuro"
_LIGHT = "light|pale|hell|licht|clair|claro|chiaro"
_DARK = "dark|deep|dunkel|donker|fonce|oscuro|escuro|scuro"

_BY_LETTER = {colour.letter: colour for colour in PALETTE}
_BY_FACE = {
    face.value: colour._replace(letter=face.value)
    for face, colour in zip(FACES, WESTERN_SCHEME, strict=True)
}
_GOLDEN_RATIO = 0.618


def named_colour(word: str) -> Colour | None:
    """The colour that a word names, in English or another language."""
    return _words().get(_folded(word))


def legend(symbols: Sequence[str], colours: int) -> dict[str, Colour]:
    """A colour for each symbol. Give the commonest first: any after the first `colours` are slips.

    English names, their initials and face letters are the colours that they name, and two may be
    the same. Any other symbol keeps its own name, and gets a letter and a paint that no other has.
    """
    found = _initials(symbols, colours) | {
        s: NAMED[s.lower()] for s in symbols if s.lower() in NAMED
    }
    paints = {symbol: _paint(symbol) for symbol in symbols if symbol not in found}
    taken = {*paints.values(), *(colour.rgb for colour in found.values())}
    vivid = chain((c.rgb for c in WESTERN_SCHEME if c.rgb not in taken), _hues(0.75))
    # An unknown word may well be a colour, so it is given a tint that claims to be none.
    muted = _hues(0.35)
    letters = {colour.letter for colour in found.values()}
    initials = Counter(symbol[:1].upper() for symbol in symbols)
    # A symbol of one character is its own letter, so those go first.
    for symbol in sorted(paints, key=lambda symbol: len(symbol) > 1):
        choices = _letters_for(symbol, initials[symbol[:1].upper()] == 1)
        letter = next(letter for letter in choices if letter not in letters)
        letters.add(letter)
        is_word = len(symbol) > 1 and not any(map(str.isdigit, symbol))
        name = symbol if len(symbol) > 1 or named_colour(symbol) else f"colour {symbol}"
        found[symbol] = Colour(name, letter, paints[symbol] or next(muted if is_word else vivid))
    return {symbol: found[symbol] for symbol in symbols}


def face_of_colour(text: str, scheme: Scheme) -> Face:
    """The face whose centre has this colour, given by name or letter, or the face's own letter."""
    return FACES[scheme.index(colour_among(text, scheme))]


def colour_among(text: str, scheme: Scheme) -> Colour:
    word, meant = text.strip().casefold(), named_colour(text)
    for matches in (
        [colour.name.casefold() == word for colour in scheme],
        [colour.letter.casefold() == word for colour in scheme],
        [face.casefold() == word for face in FACES],
        [colour.name[0].casefold() == word for colour in scheme],
        [meant in map(named_colour, colour.name.split(" or ")) for colour in scheme if meant],
    ):
        if sum(matches) == 1:
            return scheme[matches.index(True)]
    hint = f"Choose {listed(scheme, 'or')}.{did_you_mean(word, (c.name for c in scheme))}"
    raise InputError("unknown-colour", f"There is no colour {text!r} here.", hint=hint)


def in_english(scheme: Scheme) -> Scheme:
    """The same with each colour that we know as it is in `NAMED`, for comparing schemes."""
    return tuple(named_colour(colour.name) or colour for colour in scheme)


def can_be_scanned(scheme: Scheme) -> bool:
    """Whether a camera can say which of these colours is which."""
    names = {name for colour in PALETTE for name in (colour.name, *colour.name.split(" or "))}
    return all(colour.name in names for colour in in_english(scheme))


@cache
def _words() -> dict[str, Colour]:
    return {
        _folded(word): colour
        for name, colour in NAMED.items()
        for word in (name, *_TRANSLATIONS.get(name, "").split())
    }


def _folded(word: str) -> str:
    """Without case, accents or spaces, or the suffix "colour" of Chinese, Japanese and Korean."""
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", word.casefold()))
    plain = plain.translate(str.maketrans("łøı", "loi"))
    return unicodedata.normalize("NFC", plain).rstrip("色색")


def _initials(symbols: Sequence[str], colours: int) -> dict[str, Colour]:
    """The single letters whose meaning is beyond doubt."""
    commonest = {symbol.upper() for symbol in symbols[:colours]}
    names = {name for symbol in symbols if (name := symbol.lower()) in NAMED}
    meanings: Collection[Colour] = PALETTE
    if commonest <= _BY_FACE.keys():
        meanings = _BY_FACE.values()
    elif not names and len(commonest - _BY_LETTER.keys()) > 1:
        # Other languages use some of the same initials for other colours: G is gelb in German.
        return {}
    # Beside "black", a lone B could be black or blue. Beside a small b, it is one of two colours.
    unclear = {name[0].upper() for name in names if NAMED[name] not in WESTERN_SCHEME}
    unclear |= {s.upper() for s in symbols if s != s.swapcase() and s.swapcase() in symbols}
    by_letter = {colour.letter: colour for colour in meanings if colour.letter not in unclear}
    return {symbol: by_letter[symbol.upper()] for symbol in symbols if symbol.upper() in by_letter}


def _paint(symbol: str) -> RGB | None:
    if colour := named_colour(symbol) or (_BY_LETTER | {"C": NAMED["cyan"]}).get(symbol):
        return colour.rgb
    if len(symbol) == 1:
        return None
    # Imported here so that the usual colours do not wait for it.
    from PIL import ImageColor

    word = _folded(symbol)
    if word in ImageColor.colormap or re.fullmatch(r"#[0-9a-fA-F]{6}", symbol):
        red, green, blue = ImageColor.getrgb(word if word in ImageColor.colormap else symbol)[:3]
        return red, green, blue
    for shade, towards in ((_LIGHT, 255), (_DARK, 0)):
        if colour := named_colour(re.sub(f"^({shade})|({shade})$", "", word)):
            red, green, blue = ((level + towards) // 2 for level in colour.rgb)
            return red, green, blue
    return None


def _letters_for(symbol: str, has_own_initial: bool) -> Iterator[str]:
    """Best first. No spare letter is one that would be read back as a colour."""
    if colour := named_colour(symbol):
        yield colour.letter
    if len(symbol) == 1:
        yield symbol
    if symbol and has_own_initial:
        yield symbol[0].upper()[0]
    spare = chain(symbol.upper(), map(chr, count(ord("A"))))
    yield from (c for c in spare if (c.isupper() or c.isdigit()) and c not in _BY_LETTER)


def _hues(saturation: float) -> Iterator[RGB]:
    for number in count():
        red, green, blue = hsv_to_rgb(number * _GOLDEN_RATIO % 1, saturation, 240 - number % 3 * 45)
        yield round(red), round(green), round(blue)
