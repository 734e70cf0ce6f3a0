//! Tests how a build that is optimized for size shortens the WGSL files.

#[path = "../shorten.rs"]
mod shorten;

use shorten::shortened;

#[test]
fn only_locals_are_renamed_and_each_line_keeps_its_number() {
    let source = "\
struct UpsPair { first: u32, min: u32 }
// A comment.
@compute @workgroup_size(1)
fn ups_main(@builtin(workgroup_id) workgroup_id: vec3u,
    pair: UpsPair) {
    let first = pair.first - -1;
#if first == min
    for (var i = 0u; i < first; i++) { // unroll
        var min = min(first, workgroup_id.x);
    }
#endif
}
const UPS_FIRST = UpsPair(0u, 1u).first;
fn ups_other(first: u32) -> u32 { return first; }
";
    let expected = "\
struct UpsPair{first:u32,min:u32}

@compute@workgroup_size(1)
fn ups_main(@builtin(workgroup_id)a:vec3u,
b:UpsPair){
let c=b.first- -1;
#if first == min
for(var i=0u;i<c;i++){// unroll
var d=min(c,a.x);
}
#endif
}
const UPS_FIRST=UpsPair(0u,1u).first;
fn ups_other(a:u32)->u32{return a;}
";
    assert_eq!(shortened(source), expected);
}

#[test]
fn a_template_keeps_its_names() {
    assert!(
        shortened("fn $twice(item: $Item) {\n    let copy = item;\n}").contains("let copy=item;")
    );
}
