// Lays out the pages of export/brief/page.py. Their strings are only ever displayed, never evaluated.
#let sheets = json(bytes(sys.inputs.pages))
#let colors = json(bytes(sys.inputs.colors)).pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()

#set document(title: sheets.first().title, date: none)
#set page(paper: "a4", margin: (x: 15mm, top: 14mm, bottom: 19mm), footer-descent: 2.5mm)
// Typst falls back to any installed font that has a glyph, and embeds Libertinus Serif itself.
#set text(font: ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans", "Libertinus Serif"), size: 9.5pt, fill: colors.text)
#set text(top-edge: 0.72em)  // the same for every font, so that a fallback glyph does not move the baseline
#set par(leading: 0.5em, spacing: 0.55em)
#show heading.where(level: 1): it => block(above: 9pt, below: 9pt, text(weight: "bold", it.body))
#show heading.where(level: 2): it => text(size: 11pt, weight: "bold", it.body)

#let right-to-left = regex("^\\P{L}*[\\p{Arabic}\\p{Hebrew}\\p{Syriac}\\p{Thaana}]")
#let long-word = regex("[!-~\\p{Latin}\\p{Cyrillic}\\p{Greek}]{28,}")

#let show-text(string) = {
  // A box per character lets an overlong word break.
  let body = if long-word in string { show long-word: it => it.text.clusters().map(box).join(); string } else { string }
  if right-to-left in string { box(align(left, par(text(dir: rtl, body)))) } else { body }
}
#let show-muted(string) = text(size: 8pt, fill: colors.muted, show-text(string))
#let show-title(section) = heading(level: 2, bookmarked: false, text(fill: colors.at(section.color), section.title))
#let show-note(section) = if section.note != "" { block(above: 8pt, show-muted(section.note)) }

#let show-entry(entry) = {
  let name = strong(show-text(entry.name))
  let badge = text(size: 7.5pt, weight: "bold", fill: colors.harm, entry.badge)
  let parts = (
    if entry.link != "" { link(label(entry.link), name) } else if entry.name != "" { name },
    if entry.badge != "" { box(fill: colors.harm_fill, radius: 2pt, inset: (x: 3pt), outset: (y: 2.2pt), badge) },
    if entry.details != "" { show-muted(entry.details) },
  )
  par(parts.filter(part => part != none).join([ #h(3pt, weak: false)]))
  if entry.quote != "" { par(text(size: 9pt, fill: colors.quote, show-text("“" + entry.quote + "”"))) }
}

#let show-entries(section) = {
  for entry in section.entries { block(above: 8.5pt, show-entry(entry)) }
  show-note(section)
}

#let show-list(section) = {
  block(width: 100%, inset: (bottom: 5pt), stroke: (bottom: 1pt + colors.at(section.color)), show-title(section))
  show-entries(section)
}

#let show-table(section) = if section.entries == () { show-list(section) } else {
  table(
    columns: (1fr, ..section.columns.map(_ => auto)),
    align: (x, y) => (if x == 0 { left } else { right }) + (if y == 0 { bottom } else { top }),
    inset: (x, y) => (left: if x == 0 { 0pt } else { 12pt }, right: 0pt, top: if y == 0 { 0pt } else { 5.5pt }, bottom: 5.5pt),
    stroke: (x, y) => (bottom: if y == 0 { 1pt + colors.at(section.color) } else { 0.5pt + colors.rule }),
    table.header(show-title(section), ..section.columns.map(show-muted)),
    ..section.entries.map(entry => (show-entry(entry), ..entry.cells)).flatten(),
  )
  show-note(section)
}

#let show-body(sheet) = {
  let show-part(body) = block(above: 16pt, width: 100%, body)
  text(size: 8pt, weight: "bold", fill: colors.accent, show-text(sheet.kicker))
  heading(level: 1, text(size: if sheet.title.len() > 48 { 15pt } else { 20pt }, show-text(sheet.title)))
  text(fill: colors.muted, show-text(sheet.subtitle))
  show-part(grid(
    columns: sheet.figures.map(_ => auto),
    inset: (x, y) => (left: if x == 0 { 0pt } else { 12pt }, right: 12pt),
    stroke: (x, y) => if x > 0 { (left: 0.5pt + colors.rule) },
    ..sheet.figures.map(item => {
      par(text(size: 15pt, weight: "bold", fill: colors.at(item.color), item.value))
      block(above: 5.5pt, par(leading: 3.5pt, show-muted(item.label)))
    }),
  ))
  if sheet.incidents != none {
    show-part(block(width: 100%, fill: colors.harm_fill, radius: 3pt, inset: 10pt, {
      show-title(sheet.incidents)
      show-entries(sheet.incidents)
    }))
  }
  if sheet.charts != () {
    let columns = if sheet.charts.len() > 1 { (2fr, 1fr) } else { (32%,) }
    show-part(grid(columns: columns, column-gutter: 18pt, ..sheet.charts.zip(sheet.images).map(((chart, svg)) => {
      [#strong(chart.title) #h(1fr) #show-muted(chart.note)]
      block(above: 4pt, image(bytes(svg), format: "svg", width: 100%, alt: chart.title))
    })))
  }
  for section in sheet.tables { show-part(show-table(section)) }
  if sheet.lists != () {
    let columns = (1fr,) * calc.min(sheet.lists.len(), 2)
    show-part(grid(columns: columns, gutter: 16pt, ..sheet.lists.map(show-list)))
  }
}

// A body that is too tall is laid out wider and scaled down, so a product never takes a second page.
#let fit-to-page(body) = layout(size => {
  let factor = 1
  while true {
    let fitting-factor = size.height / measure(body, width: size.width / factor).height
    if fitting-factor >= factor { break }
    factor = calc.min(factor - 0.02, (factor + 2 * fitting-factor) / 3)  // a wider body has fewer lines
  }
  let sized = block(width: size.width / factor, height: size.height / factor, breakable: false, body)
  place(top + left, scale(factor * 100%, origin: top + left, reflow: true, sized))
})

#for (index, sheet) in sheets.enumerate() {
  let number = if sheets.len() > 1 [#(index + 1) / #sheets.len()]
  let footer = text(size: 7pt, fill: colors.muted, grid(columns: (1fr, auto), gutter: 16pt, show-text(sheet.footer), number))
  page(footer: footer)[#metadata(none)#label(sheet.anchor)#fit-to-page(show-body(sheet))]
}
