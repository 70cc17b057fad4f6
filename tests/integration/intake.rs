//! Screenshots that something else made.

use std::fs;

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::json;

use crate::harness::{Client, GREEN, RED, encoded, number_of, numbered, picture, share_of, wait_until};

/// A JPEG whose EXIF data says to turn it a quarter to the right, and that ends with a camera's own data.
fn turned_jpeg(image: RgbImage) -> Vec<u8> {
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let plain = encoded(image, ImageFormat::Jpeg);
    [&plain[..2], exif, &plain[2..], &[7; 9000]].concat()
}

#[test]
fn a_folder_is_taken_as_people_keep_it() {
    let mut client = Client::start();
    let message = || picture(Some(GREEN));
    let clear = image::RgbaImage::from_pixel(64, 48, image::Rgba([0, 0, 0, 0]));
    let files = [
        ("Step 1.PNG", encoded(message(), ImageFormat::Jpeg)),
        ("step 2.webp", encoded(picture(Some(RED)), ImageFormat::WebP)),
        ("stép 3.png", encoded(image::DynamicImage::from(message()).into_rgb16(), ImageFormat::Png)),
        ("step 4 cut.png", numbered(1)[..60].to_vec()),
        ("step 5.png", b"<html>".repeat(9)),
        ("step 10.png", encoded(clear, ImageFormat::Png)),
        ("z/photo.jpg", turned_jpeg(message())),
        ("notes.txt", vec![1]),
        ("._Step 1.PNG", vec![1]),
    ];
    let paths = files.each_ref().map(|(name, bytes)| client.put(&format!("shots/{name}"), bytes));
    let stamps =
        || paths.each_ref().map(|path| (fs::read(path).unwrap(), path.metadata().unwrap().modified().unwrap()));
    let before = stamps();
    let added = client.call("add_capture", json!({ "path": "shots" }));
    assert_eq!(added.captures("event"), ["Step 1", "step 2", "stép 3", "step 10", "z/photo"]);
    added
        .says("step 4 cut.png\": The image is cut off")
        .says("step 5.png\": The bytes are not")
        .says("1 file of other");
    let batch = client.call("batch_verify", json!({}));
    let images = batch.shows(&[Some(GREEN), Some(RED), Some(GREEN), None, Some(GREEN)]).images();
    assert_eq!(images[3].get_pixel(5, 5), &Rgb([255; 3]));
    assert!(
        images[4].dimensions() == (360, 640) && images[4].get_pixel(355, 300).0[0] < 60,
        "the dark bar is on the right"
    );
    client.call("add_capture", json!({ "path": "shots" })).says("Added 0 captures");
    assert!(stamps() == before);
}

#[test]
fn a_file_that_has_changed_is_new_and_its_old_capture_stays() {
    let mut client = Client::start();
    for number in [1, 2] {
        client.put("a.png", numbered(number));
        client.call("add_capture", json!({ "path": "a.png", "event": " After  <b>login</b>" }));
    }
    let batch = client.call("batch_verify", json!({}));
    assert_eq!(batch.images().iter().map(number_of).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(batch.captures("event")[0], " After  <b>login</b>");
    client.refused("add_capture", json!({ "path": "a.pgn" })).says("Did you mean \"a.png\"");
    client.refused("add_capture", json!({ "path": "a.png", "watch": true })).says("folder");
}

#[test]
fn images_past_the_limits_are_refused_from_their_header() {
    let mut client = Client::start();
    let mut jpeg = encoded(picture(None), ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x75, 0x30, 0x75, 0x30]);
    client.put("huge.jpg", jpeg);
    client.refused("add_capture", json!({ "path": "huge.jpg" })).says("30000x30000").says("100 megapixels");
    fs::File::create(client.path("heavy.png")).unwrap().set_len(1 << 33).unwrap();
    client.refused("add_capture", json!({ "path": "heavy.png" })).says("limit is 64");
    assert!(crate::harness::processes::peak_memory(client.pid()).is_none_or(|peak| peak < 50.0));
}

#[test]
fn a_watched_folder_is_copied_as_it_fills_and_after_it_is_made_anew() {
    let mut client = Client::start();
    fs::create_dir(client.path("out")).unwrap();
    client.call("add_capture", json!({ "path": "out", "watch": true })).says("Watching");
    // The store is looked at directly, since a listing would scan the folder by itself.
    let await_copy = |client: &Client, id: &str| {
        wait_until(id, || client.path(&format!(".afterimage/captures/{id}/capture.json")).exists());
    };
    client.put("out/last.png", &numbered(1)[..50]);
    assert!(client.call("list_captures", json!({})).says("last.png").captures("id").is_empty());
    client.put("out/last.png", numbered(1));
    await_copy(&client, "s1");
    fs::remove_dir_all(client.path("out")).unwrap();
    client.put("out/test/last.png", numbered(2));
    await_copy(&client, "s2");
    client.put("out/test/last.png", numbered(3));
    await_copy(&client, "s3");
    assert_eq!(client.call("batch_verify", json!({})).images().iter().map(number_of).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn a_tall_page_is_cut_into_parts_at_its_own_scale() {
    let mut client = Client::start();
    let page =
        RgbImage::from_fn(1280, 9000, |x, y| Rgb(if x < 300 && y >= 8944 { GREEN } else { [(y / 40) as u8; 3] }));
    client.put("page.png", encoded(page, ImageFormat::Png));
    let first = client.call("batch_verify", json!({ "captures": ["page.png"] }));
    client.judge("s1", "pass").says("before batch_verify had shown");
    let rest = client.call("batch_verify", json!({ "cursor": first.says("1 of 13").data["cursor"] }));
    let parts = [first.images(), rest.says("13 of 13").images()].concat();
    assert!(parts.len() == 13 && parts.iter().all(|part| part.width() == 1280));
    assert!(share_of(&parts[12], GREEN, 300 * 56) > 0.99);
    client.call("view_frame", json!({ "frame": "s1", "region": [0, 8900, 400, 100] })).shows(&[Some(GREEN)]);
}
