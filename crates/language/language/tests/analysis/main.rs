//! What an editor learns of a file, whole or broken.

mod broken;
mod mutation;
mod whole;

use lopper_language::{Analysis, Occurrence, Options, Role, SourceMap, analyse};
use lopper_source::Source;

fn analysed(text: &str) -> Analysis {
    analyse(Source::new("a.lop", text).unwrap(), &Options::default())
}

/// `name: type`, and then what it declares, or where that which it refers to is declared.
fn describe(map: &SourceMap, Occurrence { span, definition, role, ty }: &Occurrence) -> String {
    let (name, definition) = (map[map.main()].source.slice(*span), &map[*definition]);
    let ty = ty.as_ref().map_or(String::new(), |ty| format!(": {}", map.show_type(ty)));
    let place = match definition.place {
        Some((file, span)) if file == map.main() => {
            let (line, column) = map[file].source.at(span).line_and_column();
            format!("{line}:{column}")
        }
        Some((file, _)) => map[file].source.name().into(),
        None => "built in".into(),
    };
    match role {
        Role::Declaration => format!("{name}{ty} is a new {:?}", definition.kind),
        Role::Use => format!("{name}{ty} -> {place}"),
        Role::Spelling => format!("{name}{ty} -> {place}, as `{}`", definition.name),
    }
}

/// Each line of `text`, and beneath it its occurrences and its messages.
fn annotated(text: &str, options: &Options) -> String {
    let Analysis { map, diagnostics } = analyse(Source::new("a.lop", text).unwrap(), options);
    let file = &map[map.main()];
    let mut lines: Vec<_> =
        text.split('\n').zip(1..).map(|(it, n)| format!("{n:2} {it}")).collect();
    for occurrence in &file.occurrences {
        let (line, _) = file.source.line_at(occurrence.span.start());
        lines[line - 1] += &format!("\n       . {}", describe(&map, occurrence));
    }
    for diagnostic in diagnostics.iter() {
        let at = diagnostic.location().filter(|at| at.source.is(&file.source));
        let (line, _) = at.unwrap_or_else(|| panic!("{diagnostics}")).line_and_column();
        lines[line - 1] +=
            &format!("\n       ! {:?}: {}", diagnostic.severity(), diagnostic.message());
    }
    lines.join("\n")
}

/// The local names that are offered at the `$` in `text`, and the others.
fn offered(text: &str) -> [Vec<String>; 2] {
    let map = analysed(&text.replace('$', "")).map;
    let all = map.completions(text.find('$').unwrap());
    let is_local = |id: lopper_language::DefinitionId| {
        use lopper_language::Kind::*;
        matches!(map[id].kind, Variable | TypeVariable | Unknown)
    };
    [true, false].map(|local| {
        all.iter().filter(|it| is_local(it.1) == local).map(|it| it.0.into()).collect()
    })
}
