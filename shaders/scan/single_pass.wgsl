// A scan that reads its input once. All of a workgroup's jobs share one loop, so that a total is
// grouped in the same way whoever computes it, which makes floats repeatable.

#import scan/tiles/*
#import scan/stretches
#import device/duties

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_single_pass(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let tiles = ups_scanned_tiles(count);
    var agenda = ups_draw_agenda(group.x, tiles);
    if agenda.tile == UPS_NONE {
        return;
    }

    var held: array<UpsHeld, UPS_ITEMS>;
    var tile_total: UpsItem;
    var prefix: UpsItem;
    loop {
        var total = ups_identity();
        if agenda.job.level == 0u {
            ups_load_tile(&held, ups_scanned_span(agenda.job.index, tiles, count));
            total = ups_scan_tile(&held);
            tile_total = total;
            agenda.loaded_tile = agenda.job.index;
        } else {
            let part = ups_await_part(agenda, ups_stretch_start(ups_last_tile_of_job(agenda), tiles));
            let late = ups_agree_on_late();
            if late != 0u {
                agenda.job = ups_stand_in(late);
                if UPS_DEFERS && agenda.job.level == 0u {
                    ups_defer(agenda.tile);
                    return;
                }
                continue;
            }
            total = ups_total_of_threads(part);
        }
        if agenda.job.level == UPS_PREFIX {
            prefix = ups_combine(ups_initial(), total);
        } else {
            ups_hand_in(agenda, total);
        }
        agenda = ups_next_job(agenda);
        if ups_is_done(agenda) {
            break;
        }
    }

    if agenda.tile == tiles - 1u {
        ups_store_total(ups_combine(prefix, tile_total));
    }
    ups_store_tile(&held, ups_scanned_span(agenda.tile, tiles, count), prefix);
}
