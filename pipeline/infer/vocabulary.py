"""What sites call things, in the languages that most of the web is written in."""

import re


def _any(phrases: str) -> re.Pattern[str]:
    return re.compile(phrases, re.IGNORECASE)


NEXT = _any(
    r"\b(?:next|older|forward|weiter|nächste\w*|naechste|vor|vorwärts|ältere|suivante?s?|siguientes?"
    r"|próxim[oa]s?|proxim[oa]|seguinte|successiv[aoi]|avanti|prossim[ao]|volgende|ouder|verder"
    r"|następn\w+|dalej|další|ďalš\w+|nasledujúc\w+|következő|următo\w+|înainte|nästa|neste|næste"
    r"|seuraava|järgmine|sonraki|ileri|sljedeć\w+|sledeć\w+|naslednj\w+|naprej|kitas|nākamā|següent"
    r"|berikutnya|selanjutnya|seterusnya|tiếp|trang sau|след\w*|далее|дальше|впер[её]д|наступн\w+"
    r"|далі|напред|επόμεν\w+|הבא|التالي\w*|بعدی)\b|अगला|ถัดไป|ต่อไป"
    r"|次[へのペ頁]|^\W*次\W*$|[下后]一?[页頁]|다음"
)
PREVIOUS = _any(
    r"\b(?:prev|previous|newer|back|zurück|vorherige\w*|neuere|précédente?s?|anterior\w*"
    r"|precedent[ei]|indietro|vorige|poprzedni\w*|předchozí|előző|föregående|forrige|edellinen"
    r"|önceki|sebelumnya|trước|пред\w*|назад|попередн\w+|προηγούμεν\w+|הקודם|السابق\w*|قبلی)\b"
    r"|前[へのペ頁]|上一?[页頁]|이전|ก่อนหน้า"
)
NAMES_A_PAGE = _any(
    r"\b(?:page|seite|p[aá]gina|strona|stránka|страница|sida|sayfa)\b|ページ|[页頁]"
)
OTHER_THAN_PAGE = _any(r"\bnext (?:day|week|month|year|post|article|story|image|photo|slide)\b")
END = _any(
    r"\b(?:last|first|end|letzte\w*|erste\w*|ende|derni[eè]re?|fin|[uú]ltim[oa]|laatste|ostatni\w*"
    r"|poslední|sista|последн\w+|конец)\b|最後|[末尾][页頁]|마지막"
)
FORWARD_ARROW = re.compile(r"[>›»→⇒⟩〉❯▶►▸➔➜➡⟶＞≫]{1,2}|-+>")
BACK_ARROW = re.compile(r"[<‹«←⇐⟨〈❮◀◄◂⟵＜≪]{1,2}|<-+")
MORE = _any(
    r"\b(?:(?:load|show|view|see|display) (?:\d+ )?more|more (?:\w+ )?(?:results|entries|items"
    r"|listings|products|events|posts)|mehr (?:\w+ )?(?:laden|anzeigen)|weitere \w+"
    r"|(?:voir|afficher|charger) plus|plus de résultats|(?:carica|mostra) (?:altr[io]|di più)"
    r"|(?:ver|cargar|mostrar|carregar) (?:más|mais)"
    r"|meer (?:laden|tonen)|(?:laad|toon) meer|(?:pokaż|załaduj) więcej"
    r"|(?:visa|ladda) (?:fler|mer)|(?:показать|загрузить) (?:ещ[её]|больше)|daha fazla|xem thêm)\b"
    r"|^more$|もっと見る|さらに表示|加载更多|查看更多|더 ?보기"
)
PAGE_WORD = (
    r"page[ds]?|pagen|pagina|pag|pg|p|seite|strona|strana|sida|side|sayfa|index|start|offset|from"
    r"|skip|pn|pageno|pagenum|pagenumber|pageindex|currentpage|limitstart"
)
DIRECTORY = _any(
    r"\b(?:director(?:y|ies|io)|catalog(?:ue|o)?|katalog|каталог|listings?|members|mitglieder"
    r"|businesses|companies|firmen|verzeichnis|annuaire|empresas|aziende|shop|products|produkte"
    r"|produits|productos|stores|locations|dealers|providers|suppliers|exhibitors|people|staff"
    r"|places|vendors|organi[sz]ations|faculty|tienda|boutique|negozio|loja|produtos|prodotti"
    r"|producten|produkty|assortiment|sortiment|leden|membres|socios|entreprises|bedrijven|firmy"
    r"|товары|продукция|компании|магазин"
    r"|browse|categories|a-z|(?:view|see|show) all)\b"
)
NEWS = _any(  # as a folder
    r"news(?:[-_]?(?:view|show|detail|info|item|list))?s?|shownews|blogs?|press|aktuelles"
    r"|actualites|noticias|notizie|nieuws|novosti|novinky|aktualnosci"
    r"|nyheter|haberler|berita|tin-tuc|новости|блог|בלוג|חדשות|مدونة|أخبار|ブログ|博客|新闻|블로그"
)
GROUPS = _any(  # likewise
    r"(?:\w+[-_])?(?:tags?|categor\w+|catégories?|kategorie?n?|taxonomy)(?:[-_]\w+)?"
)
RECORD = _any(  # likewise; in the singular, since a plural often holds the categories
    r"product|produkt|produit|producto|produto|prodotto|item|listing|business|company|member"
    r"|profile|place|venue|person"
)
# The whole name of a page, a folder or a sitemap that any site has beside its directory.
NO_RECORDS = _any(
    r"(?:about|contact|privacy|terms|cookies?|legal|disclaimer|faqs?|my|über|ueber)(?:[-_ ].*)?"
    r"|home|help|account|search|register|basket|impressum|imprint|datenschutz\w*|kontakt\w*"
    r"|contact[oi]|contatti|mentions-legales|blogs?|news|articles?|posts?|press|tags?|cat"
    r"|category|taxonomies|authors?|users|attachment|\d{4}"
)
LIST = _any(  # the words of an id; a search box's results are empty on any page
    r"(?!.*\b(?:search|cart|comments?|related|recent|tags?|filters?|toc)\b)(?:\w+ )?"
    r"(?:grid|list|listings?|results|cards|items|products|directory|catalog(?:ue)?)"
    r"(?: (?:grid|container|body|wrapper))?"
)
TRAITS = _any(  # a word in the class name of what an entry has several of
    r"tags?|categor(?:y|ies)|topics?|services?|amenit(?:y|ies)|facilit(?:y|ies)|features?|skills?"
    r"|special(?:i?ty|i?ties)|genres?|keywords?|languages?|authors?|roles?|awards?|badges?|chips?"
    r"|pills?|cuisines?|ingredients?"
)
RANKING = _any(  # as a page's heading
    r"(?:the |die |les |los |las )?(?:\d+ )?(?:top|best|besten|meilleure?s|mejores|melhores)"
    r"[ -](?:.* )?\w+[sn] (?:in|near|à|en|em) "
)
PLACES = _any(  # a word in a folder's name or a class name
    r"states?|cit(?:y|ies)|towns?|regions?|provinces?|count(?:r?y|r?ies)|locations?|areas?"
    r"|districts?|boroughs?|suburbs?|neighbou?rhoods?|continents?|prefectures?|pref|stadt"
    r"|staedte|orte?|bundesland|kanton|villes?|departements?|ciudad(?:es)?|estados?|provincias?"
    r"|comunas?|cidades?|citta|comuni|regioni|stad|steden|plaats|gemeente|kommun\w*|miast[oa]|goroda?"
)
SIGNPOST = _any(  # the whole of a link's words
    r"(?:browse|view|see|show|explore)(?: all\b.*| (?:the |by )?\w+)?|(?:the |full |our )?directory"
    r"|all|search|index|a z|catalog(?:ue)?|categories|listings"
)
STATES = _any(  # of the United States, Canada and Australia
    r"alabama|alaska|arizona|arkansas|california|colorado|connecticut|delaware|florida|georgia"
    r"|hawaii|idaho|illinois|indiana|iowa|kansas|kentucky|louisiana|maine|maryland|massachusetts"
    r"|michigan|minnesota|mississippi|missouri|montana|nebraska|nevada|ohio|oklahoma|oregon"
    r"|new (?:hampshire|jersey|mexico|york|brunswick|south wales)|pennsylvania|rhode island|utah"
    r"|(?:north|south) (?:carolina|dakota)|tennessee|texas|vermont|(?:west )?virginia|washington"
    r"|wisconsin|wyoming|alberta|british columbia|manitoba|nova scotia|ontario|qu[eé]bec"
    r"|saskatchewan|queensland|(?:south|western) australia|tasmania|victoria"
)
OTHER_RECORDS = _any(  # as a column's name
    r"(?:related|similar|you_m(?:ay|ight)|see_all|more_like|more_\w*(?:in|from)|others_in)(?:_\w+)?"
)
STOCK = _any(r"availability|stock|verfügbarkeit|disponibil\w+|dostępność|наличие")  # a label
NO_VALUE = _any(r"\W*|n/?a|none|null|unknown|tb[acd]|not (?:available|listed|provided|specified)")

# The whole of a label that names one of the standard fields.
LABELS = {
    "name": _any(
        r"(?:(?:business|company|organi[sz]ation|full|store|member|product) )?name|company|business"
        r"|organi[sz]ation|title|firma|firmenname|nom|nombre|nome|naam|nazwa|название|名称|名前|会社名"
    ),
    "address": _any(
        r"(?:(?:street|postal|physical|office|business|mailing|full) )?address|adresse|anschrift"
        r"|dirección|direccion|domicilio|endereço|morada|indirizzo|adres[as]?|adress|адреса?|住所"
        r"|所在地|地址|주소|alamat|địa chỉ"
    ),
    "phone": _any(
        r"(?:(?:business|office|main|contact) )?(?:tele)?phone(?: (?:number|no))?|tel|tél|ph|call"
        r"|telefon[eo]?|téléphone|teléfono|telefoon|puhelin|тел(?:ефон)?|電話(?:番号)?|电话|전화(?:번호)?"
    ),
    "email": _any(r"e-?mail(?: address)?|mail|courriel|correo(?: electrónico)?|почта|メール|邮箱"),
    "website": _any(
        r"(?:(?:visit|official|view|company|go to) )*(?:web ?site|home ?page|site)|web|www|url"
        r"|internet|webseite|site (?:web|internet)|sitio web|página web|sito(?: web)?|strona www"
        r"|(?:веб-)?сайт|ホームページ|公式サイト|(?:官方)?[网網][站址]|官[网網]|홈페이지"
    ),
    "description": _any(
        r"description|about(?: us)?|summary|overview|bio|beschreibung|descripción|descrição"
        r"|descrizione|beschrijving|opis|описание|概要|简介"
    ),
    "price": _any(r"(?:\w+ )?price|cost|preis|prix|precio|preço|prezzo|prijs|cena|цена|価格|价格"),
}
# Words in the class names of those fields.
CLASS_WORDS = {
    "name": {"name", "title", "fn", "org", "heading"},
    "address": {"address", "addr", "adr", "adresse", "anschrift", "direccion"},
    "phone": {"phone", "tel", "telephone", "telefon"},
    "email": {"email", "mail"},
    "website": {"website", "web", "homepage", "url", "www", "globe"},
    "description": {"description", "desc", "about", "summary", "bio", "excerpt", "intro"},
    "price": {"price", "preis", "prix"},
}


def names_furniture(folder: str) -> bool:
    """A short name may be a country's code, and a number an id or a postcode."""
    is_word = len(folder) > 3 and not folder.isdecimal()
    return bool(GROUPS.fullmatch(folder) or (is_word and NO_RECORDS.fullmatch(folder)))
