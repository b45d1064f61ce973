"""What a page means. Values go in and values come out; nothing here touches a network."""
