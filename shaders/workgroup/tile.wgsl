// For a kernel that has one shape of tile.

#needs UPS_ITEMS
#import workgroup/thread

const UPS_TILE = UPS_THREADS * UPS_ITEMS;
