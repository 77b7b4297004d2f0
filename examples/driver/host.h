/* What the host and its platform know of each other. */

#ifndef HOST_H
#define HOST_H

#include "machine_frame.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint32_t width, height;
    uint8_t *pixels; /* row by row, from 0 for black to 255 for white */
} picture;

/* Replace the picture with its skeleton. */
machine_frame_error thin(const machine_frame_core *core, picture *picture);

/* The platform's video DMA. The first returns when s_axis has taken the picture. The second
 * returns at once, and the picture is then filled with what comes from m_axis.
 */
void video_to_core(const picture *picture);
void video_from_core(picture *picture);

#ifdef __cplusplus
}
#endif

#endif
