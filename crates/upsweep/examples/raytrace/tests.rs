//! Checks the picture where its brightness is known, and that every way to write an OBJ file gives the same one.

use crate::common::obj;
use crate::common::picture::Picture;
use crate::common::test_devices::{both_paths, tuned};
use crate::render::render;
use crate::scene::{Camera, Scene};

const SIZE: [u32; 2] = [33, 33];
/// A wall that faces the camera, and stands on the floor.
const WALL: &str = "v -9 -1 0\nv 9 -1 0\nv 9 1 0\nv -9 1 0\n";

fn scene_of(faces: &str) -> Scene {
    Scene::of(&obj::parse(format!("{WALL}{faces}").as_bytes()).unwrap()).unwrap()
}

fn light_at(picture: &Picture, x: usize, y: usize) -> f32 {
    (f32::from(picture.pixels[y * picture.width + x][0]) / 255.0).powf(2.2)
}

#[test]
fn a_floor_takes_half_the_light_from_a_wall_and_none_from_itself_far_away() {
    let mut scene = scene_of("f 1 2 3 4\n");
    for gpu in both_paths() {
        let alone = render(gpu, &scene, Camera::around(0.0, SIZE), 8).unwrap();
        assert!(alone.pixels.iter().all(|it| *it == [255; 4]), "a flat mesh cannot shade itself");
    }
    scene.add_floor();
    let picture = render(tuned(), &scene, Camera::around(0.0, SIZE), 200).unwrap();
    // The floor fills half of the wall's sky, less the directions that reach it only beyond the rays' end.
    let on_wall = light_at(&picture, 16, 16);
    assert!((0.45..0.68).contains(&on_wall), "the wall's light is {on_wall}");
    assert_eq!(light_at(&picture, 16, 32), 1.0);
    assert!(light_at(&picture, 16, 19) < 0.9 && light_at(&picture, 16, 28) > 0.95);
}

#[test]
fn polygons_negative_indices_and_full_corners_draw_the_same_picture() {
    let draw = |faces| {
        let mut scene = scene_of(faces);
        scene.add_floor();
        render(tuned(), &scene, Camera::around(0.3, SIZE), 4).unwrap().pixels
    };
    let clean = draw("f 1 2 3\nf 1 3 4\n");
    assert!(clean.iter().any(|it| it[0] < 200));
    for faces in ["f 1 2 3 4\n", "f -4 -3 -2 -1\r\n", "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3//1 4/1\n"]
    {
        assert!(draw(faces) == clean, "{faces:?}");
    }
}

#[test]
fn a_cloud_without_faces_is_refused() {
    let error = Scene::of(&obj::parse(WALL.as_bytes()).unwrap()).err().unwrap();
    assert!(error.to_string().contains("no faces"));
}

#[test]
fn the_knot_fits_the_ball_and_is_drawn() {
    let scene = Scene::knot();
    assert!(scene.vertices.iter().all(|[x, y, z]| x.hypot(*y).hypot(*z) < 1.001));
    let picture = render(tuned(), &scene, Camera::around(0.0, SIZE), 1).unwrap();
    assert!(picture.pixels.iter().filter(|it| it[0] == 0).count() > 30);
}
