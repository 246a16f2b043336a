{# DrawingML for text and tables. python-pptx has no cell borders, and its setters are several times slower. #}
{% macro fill(color) %}<a:solidFill><a:srgbClr val="{{ colors[color] }}"/></a:solidFill>{% endmacro %}

{% macro paragraphs(lines, size, alignment="l") %}
{% for runs in lines %}
<a:p><a:pPr algn="{{ alignment }}" rtl="{{ (runs|length == 1 and is_right_to_left(runs[0].text))|int }}"/>
{% for run in runs %}
<a:r><a:rPr sz="{{ (10 * size * run.scale)|round|int * 10 }}" b="{{ run.is_bold|int }}">{{ fill(run.color) }}<a:latin typeface="{{ font }}"/></a:rPr><a:t>{{ run.text }}</a:t></a:r>
{% endfor %}
</a:p>
{% endfor %}
{% endmacro %}

{% macro text_body(lines, size, anchor) %}
<p:txBody xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main">
<a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="{{ anchor }}"/>{{ paragraphs(lines, size) }}
</p:txBody>
{% endmacro %}

{# Lengths are in points, of 12,700 EMU each. #}
{% macro table(section, widths, rows, size, padding) %}
{% set margin = (12700 * padding)|int %}
<a:tbl xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
<a:tblPr firstRow="1"><a:tableStyleId>{2D5ABB26-0587-4C30-8999-92F81FD0307C}</a:tableStyleId></a:tblPr>{# no style, no grid #}
<a:tblGrid>{% for width in widths %}<a:gridCol w="{{ (12700 * width)|int }}"/>{% endfor %}</a:tblGrid>
{% for cells, height in rows %}
{% set is_header = loop.first %}
<a:tr h="{{ (12700 * height)|int }}">
{% for lines in cells %}
<a:tc{% if cells|length < widths|length %} gridSpan="{{ widths|length }}"{% endif %}>
<a:txBody><a:bodyPr/>{{ paragraphs(lines, size, "l" if loop.first else "r") }}</a:txBody>
<a:tcPr marL="{{ 2 * margin }}" marR="{{ 2 * margin }}" marT="{{ margin }}" marB="{{ margin }}" anchor="{{ "b" if is_header else "t" }}">
{% if section.color == "harm" %}{{ fill("harm_fill") }}
{% elif is_header or cells|length > 1 %}<a:lnB w="9525">{{ fill(section.color if is_header else "rule") }}</a:lnB>{% endif %}
</a:tcPr>
</a:tc>
{% endfor %}
{% for _ in widths[cells|length:] %}<a:tc hMerge="1"><a:txBody><a:bodyPr/><a:p><a:endParaRPr sz="400"/></a:p></a:txBody><a:tcPr/></a:tc>{% endfor %}
</a:tr>
{% endfor %}
</a:tbl>
{% endmacro %}
