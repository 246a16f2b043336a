"""The languages that are detected, by ISO 639-1 code."""

from reviewsift.core.validation import parse_choice

ENGLISH = "en"

_NAMES = """
    af Afrikaans, am Amharic, ar Arabic, az Azerbaijani, be Belarusian, bg Bulgarian, bn Bengali, bs Bosnian,
    ca Catalan, cs Czech, cy Welsh, da Danish, de German, el Greek, en English, es Spanish, et Estonian, eu Basque,
    fa Persian, fi Finnish, fr French, ga Irish, gl Galician, gu Gujarati, ha Hausa, he Hebrew, hi Hindi, hr Croatian,
    hu Hungarian, hy Armenian, id Indonesian, is Icelandic, it Italian, ja Japanese, ka Georgian, kk Kazakh, km Khmer,
    kn Kannada, ko Korean, ku Kurdish, ky Kyrgyz, lo Lao, lt Lithuanian, lv Latvian, mk Macedonian, ml Malayalam,
    mn Mongolian, mr Marathi, ms Malay, mt Maltese, my Burmese, ne Nepali, nl Dutch, no Norwegian, or Odia, pa Punjabi,
    pl Polish, ps Pashto, pt Portuguese, ro Romanian, ru Russian, si Sinhala, sk Slovak, sl Slovenian, so Somali,
    sq Albanian, sr Serbian, sv Swedish, sw Swahili, ta Tamil, te Telugu, th Thai, tl Filipino, tr Turkish,
    uk Ukrainian, ur Urdu, uz Uzbek, vi Vietnamese, yo Yoruba, zh Chinese, zu Zulu
"""
LANGUAGE_NAMES: dict[str, str] = dict(map(str.split, _NAMES.split(",")))
DOWNLOAD_SIZE = "470 MB"  # of the multilingual model's base
# Parts are found in English reviews only. A category with more than this share of others gets none.
MAX_OTHER_LANGUAGE_SHARE = 0.05


def parse_language(value: object) -> str:
    """Return the code of the language that `value` gives by code or by English name."""
    codes = {name: code for code, name in LANGUAGE_NAMES.items()}
    code = value.strip().lower() if isinstance(value, str) else ""
    return code if code in LANGUAGE_NAMES else codes[parse_choice("language", value, codes)]
