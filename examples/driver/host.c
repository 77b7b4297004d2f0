/* What a processor beside the universal machine runs: it loads `skeleton`, and thins a picture. */

#include "host.h"

#include "skeleton.h" /* from `dtcnn words`. It includes the driver's header */

#define POLLS 1000000u

machine_frame_error thin(const machine_frame_core *core, picture *picture)
{
    machine_frame_error error = machine_frame_probe(core);
    if (!error) error = machine_frame_load(core, skeleton_words, SKELETON_WORDS_COUNT);
    if (!error) error = machine_frame_set_size(core, picture->width, picture->height);
    if (error) return error;

    video_to_core(picture);
    machine_frame_run(core);
    error = machine_frame_wait(core, POLLS);
    if (error == MACHINE_FRAME_E_TIMEOUT) machine_frame_stop(core);
    if (error) return error;
    machine_frame_acknowledge(core);

    video_from_core(picture);
    machine_frame_send(core);
    return machine_frame_wait(core, POLLS);
}
