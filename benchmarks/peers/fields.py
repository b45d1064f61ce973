"""What every peer extracts from a detail page, given a parsel-like selector."""

import phonenumbers


def text(page, selector):
    found = page.css(selector)
    if found and hasattr(found[0], "get_all_text"):  # Scrapling's XPath cannot return a string
        return " ".join(found[0].get_all_text(separator="").split())
    return " ".join((found.xpath("string()").get() or "").split())


def record(page):
    phone = text(page, "span.phone")
    if phone:
        number = phonenumbers.parse(phone, "US")
        phone = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return {
        "name": text(page, "h1.business-name"),
        "address": text(page, "span.address"),
        "phone": phone,
        "website": page.css("a.website::attr(href)").get(),
        "description": text(page, "div.description"),
    }
