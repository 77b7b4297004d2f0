#!/bin/sh
# Release 1c56b39 wrote everything here, by this script. Never run it with a later version.
set -e
cd "$(dirname "$0")"
python ../../release_interface.py > interface.json

dtcnn generate life --size 4x4 -o designs/array
dtcnn generate life --size 4x4 --boundary wrap --fuse -o designs/fused
dtcnn vectors edge --random 0.5 --size 6x4 --arch stream --stages 1 --pixels grey8 -o designs/stream
dtcnn generate life --size 8x4 --arch frame --fuse --lanes 2 --name ca -o designs/frame

mkdir -p templates boards
for name in life halftone gradient recall; do
    dtcnn show $name --json | python -c 'import json, sys; print(json.load(sys.stdin)["toml"], end="")' > templates/$name.toml
    dtcnn run templates/$name.toml --random 0.4 --size 7x5 --steps 4 -o templates/$name.npy $([ $name = recall ] && echo --initial templates/life.npy)
done
for format in rle cells csv npy png bmp tif pgm pbm; do
    dtcnn run life --random 0.4 --size 7x5 --boundary wrap --generations 1 -o boards/life.$format
done

dtcnn study life --size 6x5 --random 0.4 --generations 4 --runs 2 --workers 1 -o study
rm study/density.png
