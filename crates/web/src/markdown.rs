//! A reply's Markdown. Every tag is one of the fixed ones here: HTML in the text stays text, and no image is loaded.

use maud::{Markup, PreEscaped, Render, html};
use pulldown_cmark::{Event, Options, Parser, Tag};

pub fn render(text: &str) -> Markup {
    let (mut out, mut closers) = (String::new(), Vec::new());
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    for event in Parser::new_ext(text, options) {
        match event {
            Event::Start(tag) => {
                let (opener, closer) = element(&tag);
                out += &opener;
                closers.push(closer);
            }
            Event::End(_) => out += closers.pop().unwrap_or_default(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => (*text).render_to(&mut out),
            Event::Code(text) => out += &html! { code { (&*text) } }.0,
            Event::SoftBreak | Event::HardBreak => out += "<br>",
            Event::Rule => out += "<hr>",
            Event::TaskListMarker(done) => out += if done { "☑ " } else { "☐ " },
            _ => {}
        }
    }
    PreEscaped(out)
}

fn element(tag: &Tag<'_>) -> (String, &'static str) {
    let (opener, closer) = match tag {
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => return link(dest_url),
        Tag::List(Some(start)) => return (format!("<ol start=\"{start}\">"), "</ol>"),
        Tag::List(None) => ("<ul>", "</ul>"),
        Tag::Item => ("<li>", "</li>"),
        Tag::Paragraph => ("<p>", "</p>"),
        Tag::Heading { .. } => ("<h3>", "</h3>"),
        Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
        Tag::CodeBlock(_) | Tag::HtmlBlock => ("<pre tabindex=\"0\"><code>", "</code></pre>"),
        Tag::Table(_) => ("<div class=\"wide\"><table>", "</table></div>"),
        Tag::TableHead => ("<tr class=\"head\">", "</tr>"),
        Tag::TableRow => ("<tr>", "</tr>"),
        Tag::TableCell => ("<td>", "</td>"),
        Tag::Emphasis => ("<em>", "</em>"),
        Tag::Strong => ("<strong>", "</strong>"),
        Tag::Strikethrough => ("<s>", "</s>"),
        _ => ("", ""),
    };
    (opener.into(), closer)
}

/// Only a web address can be followed. Any other shows when the pointer rests on its words.
fn link(address: &str) -> (String, &'static str) {
    let escaped = address.render().0;
    match address.starts_with("https://") || address.starts_with("http://") {
        true => (format!("<a href=\"{escaped}\" target=\"_blank\" rel=\"noreferrer\">"), "</a>"),
        false => (format!("<span title=\"{escaped}\">"), "</span>"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_the_text_becomes_a_tag_an_attribute_or_a_script() {
        assert_eq!(
            render("**a** <b>b</b> [c](javascript:d) ![e](<https://f.invalid/\"g>)").0,
            "<p><strong>a</strong> &lt;b&gt;b&lt;/b&gt; <span title=\"javascript:d\">c</span> \
             <a href=\"https://f.invalid/&quot;g\" target=\"_blank\" rel=\"noreferrer\">e</a></p>"
        );
    }
}
