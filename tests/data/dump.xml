<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>Paris</title><ns>0</ns><revision><text>{{Infobox settlement|name={{lang|fr|Paris}}}}
[[File:P.jpg|thumb|a picture]]
'''Paris''' (Lutetia) is the capital of [[France]]. It is large.&lt;ref&gt;[[Paris|hidden]]&lt;/ref&gt;</text></revision></page>
<page><title>France</title><ns>0</ns><revision><text>'''France''' is a country whose capital is [[paris|Paris]].&lt;!-- [[Paris|hidden]] --&gt;
{{coord|1|2}}</text></revision></page>
<page><title>Paris, Texas</title><ns>0</ns><revision><text>'''Paris''' is a small city in Texas, far from France.</text></revision></page>
<page><title>Ana Lund</title><ns>0</ns><revision><text>'''Ana Lund''' is a painter in [[Paris]]. She loves [[City of Light|the capital]] and [[Oslo]].
[[Category:Living people]]</text></revision></page>
<page><title>Paris (disambiguation)</title><ns>0</ns><revision><text>* [[Paris]], in [[France]]
* [[Paris, Texas]]
{{disambiguation}}</text></revision></page>
<page><title>City of Light</title><ns>0</ns><redirect title="Paris"/><revision><text>#REDIRECT [[Paris]]</text></revision></page>
<page><title>Talk:Paris</title><ns>1</ns><revision><text>See [[Paris|hidden]].</text></revision></page>
</mediawiki>
